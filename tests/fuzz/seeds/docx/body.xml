<w:document xmlns:w="w" xmlns:m="m"><w:body>
<w:p><w:pPr><w:sectPr/></w:pPr><w:r><w:rPr><w:b w:val="1"/></w:rPr><w:t>Pay &amp; go, 合同</w:t><w:tab/></w:r></w:p>
<w:p><w:hyperlink><w:r xmlns:x="x"><w:t>within</w:t><w:br/><x:y/><w:t>thirty</w:t></w:r></w:hyperlink><w:del><w:r><w:t>old</w:t></w:r></w:del></w:p>
<w:p><w:r><w:t><![CDATA[days <net>]]></w:t><w:pict><w:p><w:r><w:t>box</w:t></w:r></w:p></w:pict></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><m:r><m:t>x</m:t></m:r></w:p></w:tc><w:tc><w:p><w:r><w:t>a cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
</w:body></w:document>
